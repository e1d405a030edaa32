sluice_tests(policy sluice_policy)
