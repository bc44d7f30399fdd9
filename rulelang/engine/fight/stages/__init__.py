"""A round cut into stages that each touch one track."""
