name: rhea
