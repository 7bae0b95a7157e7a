SELECT attributes FROM cells
