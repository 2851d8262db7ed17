"""The method of Sarafianos, Giannakopoulos and Petridis."""
