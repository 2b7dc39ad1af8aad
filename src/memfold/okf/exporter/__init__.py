"""Export a store as an OKF bundle."""
