-- Publishes a job's description. The arguments after the second are its fields and their values.
local description = KEYS[1]
local format, may_change_format = ARGV[1], ARGV[2] == '1'

require_version(description)
if not may_change_format and (redis.call('HGET', description, FORMAT) or format) ~= format then
  return
end
for i = 3, #ARGV, 2 do
  -- A watcher comes here each second, and should not fill the replicas' log.
  if redis.call('HGET', description, ARGV[i]) ~= ARGV[i + 1] then
    -- A Redis at maxmemory refuses HSET, but lets a script go on once it has written anything.
    redis.call('HDEL', description, VERSION_FIELD)
    redis.call('HSET', description, VERSION_FIELD, VERSION, unpack(ARGV, 3))
    return
  end
end
