"""Song's Tables I and II and Figures 1 and 3-5, run again with error bars."""
