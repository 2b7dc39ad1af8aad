"""The results of export, import and migration."""
