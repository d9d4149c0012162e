name: teams
