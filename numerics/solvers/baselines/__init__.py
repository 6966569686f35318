"""WMMSE and simple schedules: what papers compare against. None of them gives a bound."""
