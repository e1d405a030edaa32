sluice_tests(storage sluice_storage)
