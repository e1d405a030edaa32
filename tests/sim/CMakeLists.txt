sluice_tests(sim sluice_sim fmt::fmt)
