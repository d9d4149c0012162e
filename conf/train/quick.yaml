# From random weights to winning most games of one setting, in a few minutes.
stages:
  - rounds: 40
    width: 2
    rate: 0.0006
    final_rate: 0.0002
    consolation: 0.3
    tables:
      - {games: 400, rules: uct}
