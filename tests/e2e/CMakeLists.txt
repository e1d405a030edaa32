sluice_tests(e2e sluice_test_daemon)
