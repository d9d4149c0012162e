name: base_tactic
