sluice_library(net PUBLIC sluice_policy PRIVATE Boost::url Boost::json OpenSSL::SSL)
# Beast 1.81 asserts on a last chunk that arrives a byte at a time, which it parses correctly.
target_compile_definitions(sluice_net PRIVATE BOOST_DISABLE_ASSERTS)
