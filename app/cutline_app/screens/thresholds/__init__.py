"""The Thresholds screen: what each threshold costs, and the evidence for saying so."""
