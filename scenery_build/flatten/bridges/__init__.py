"""The heights of bridges, fitted together with the roads that lead to them."""
