"""Whether minimum rates and a total power can be met, and whether given powers meet them."""
