sluice_tests(base)
