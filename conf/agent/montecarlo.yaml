name: montecarlo
