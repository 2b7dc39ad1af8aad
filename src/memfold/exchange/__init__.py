"""Memory on its way to or from other tools. The common form is an OKF bundle."""
