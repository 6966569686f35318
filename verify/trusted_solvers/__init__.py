"""Outside solvers whose word a verdict may rest on, with our translations to them."""
