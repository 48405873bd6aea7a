"""From a sentence to a proved script: routing, recipes, the model and its corrections."""
