"""Methods that explain a model and propose better specs."""
