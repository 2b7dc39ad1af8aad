"""How often recall finds the evidence for a question, on LoCoMo and CMRC."""
