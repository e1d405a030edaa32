sluice_tests(limits sluice_limits)
