"""The model-free primal-dual learner, and the evaluation of what it learns."""
