"""The mathematics: arrays in, arrays out. NaN means undefined."""
