name: lookahead
