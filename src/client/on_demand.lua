-- Adds drawn codes to a period's set, and returns those that were new.
local format_hash, issued = KEYS[1], KEYS[2]
-- The period's end is '' for a format without a date. The codes follow these two.
local mark_field, period_end = ARGV[1], tonumber(ARGV[2])
local FIRST_CODE = 3

require_version(format_hash)
if redis.call('HEXISTS', format_hash, mark_field) == 1 then
  return redis.error_reply('POOLED already')
elseif period_end and now_ms() / 1000 >= period_end + 24 * 3600 then
  -- The set is about to expire, or has.
  return redis.error_reply('ENDED period')
end
local expires = period_end and redis.call('TTL', issued) < 0 and expiry(period_end)
local fresh = {}
for i = FIRST_CODE, #ARGV do
  if redis.call('SADD', issued, ARGV[i]) == 1 then
    fresh[#fresh + 1] = ARGV[i]
  end
end
if expires then
  redis.call('EXPIREAT', issued, expires)
end
return fresh
