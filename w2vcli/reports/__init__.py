"""HTML reports and pictures. Drawing needs matplotlib, which the `plot` extra installs."""
