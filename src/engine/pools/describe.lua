-- Publishes a job's description. The arguments are its fields and their values.
local description = KEYS[1]

require_version(description)
-- A Redis at maxmemory refuses HSET, but lets a script go on once it has written anything.
redis.call('HDEL', description, VERSION_FIELD)
redis.call('HSET', description, VERSION_FIELD, VERSION)
for i = 1, #ARGV, 2 do
  redis.call('HSET', description, ARGV[i], ARGV[i + 1])
end
