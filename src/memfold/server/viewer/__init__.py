"""What only the viewer uses. These routes are not part of the API, and any release may change them."""
