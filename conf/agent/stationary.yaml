name: stationary
