name: uct
