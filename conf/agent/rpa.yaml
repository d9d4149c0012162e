name: rpa
