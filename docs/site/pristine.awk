# Prints a file as a student gets it: a starter's copy in tests/ opens with lines for the suite.
body || !/^\/\/ (passes:|stage |case ")/ { body = 1; print }
