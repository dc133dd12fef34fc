-- Reads a pool. ARGV: '1' to include its log.
return snapshot(ARGV[1] == '1')
