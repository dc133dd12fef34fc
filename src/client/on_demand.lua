-- Adds drawn codes to a period's set, and returns those that were new.
-- KEYS: the format's hash, the set. ARGV: the ledger's field, end of the period or '', codes.
local ends = tonumber(ARGV[2])
require_version(KEYS[1])
if redis.call('HEXISTS', KEYS[1], ARGV[1]) == 1 then
  return redis.error_reply('POOLED already')
elseif ends and now_ms() / 1000 >= ends + 24 * 3600 then
  -- The set is about to expire, or has.
  return redis.error_reply('ENDED period')
end
local expires = ends and redis.call('TTL', KEYS[2]) < 0 and expiry(ends)
local fresh = {}
for i = 3, #ARGV do
  if redis.call('SADD', KEYS[2], ARGV[i]) == 1 then
    fresh[#fresh + 1] = ARGV[i]
  end
end
if expires then
  redis.call('EXPIREAT', KEYS[2], expires)
end
return fresh
