"""Import an OKF bundle into a store."""
