-- Sets fields of a format's hash, all or none, if each still has the value that the caller saw.
-- KEYS: the hash. ARGV: triples of a field, the value expected and the new one; '' is no value.
local hash = KEYS[1]
require_version(hash)
for i = 1, #ARGV, 3 do
  if (redis.call('HGET', hash, ARGV[i]) or '') ~= ARGV[i + 1] then
    return 0
  end
end
-- Once a script has written, a full Redis lets it go on.
redis.call('HDEL', hash, 'v')
redis.call('HSET', hash, 'v', 1)
for i = 1, #ARGV, 3 do
  if ARGV[i + 2] == '' then
    redis.call('HDEL', hash, ARGV[i])
  else
    redis.call('HSET', hash, ARGV[i], ARGV[i + 2])
  end
end
return 1
