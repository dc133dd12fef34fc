-- Reserves counters for order ids. KEYS: the day's counter, the guard that holds the last id.
-- ARGV: how many, the day's first second, the next day's, the guard's life in seconds or 0.
-- Returns the time in ms; then the last counter reserved, or 0; then the ms to wait, if any.
require_version(KEYS[2])
local now = now_ms()
local second = math.floor(now / 1000)
if second < tonumber(ARGV[2]) or second >= tonumber(ARGV[3]) then
  return {now, 0, 0}
end

local function remember(at, counter)
  redis.call('HSET', KEYS[2], 'v', 1, 'replid', replid(), 'second', int(at), 'counter', int(counter))
  if ARGV[4] ~= '0' then
    redis.call('EXPIRE', KEYS[2], ARGV[4])
  end
end

local known, last_second, last_counter = unpack(redis.call('HMGET', KEYS[2], 'replid', 'second', 'counter'))
last_second, last_counter = tonumber(last_second or 0), tonumber(last_counter or 0)
if known ~= replid() then
  -- Ids of this second may have been forgotten, so give up the rest of it.
  last_second, last_counter = math.max(second, last_second), 2 ^ 53
  remember(last_second, last_counter)
end
local counter = tonumber(redis.call('GET', KEYS[1]) or 0) or last_counter
if second < last_second or (second == last_second and counter < last_counter) then
  return {now, 0, (last_second + 1) * 1000 - now}
end
counter = redis.call('INCRBY', KEYS[1], ARGV[1])
remember(second, counter)
return {now, counter, 0}
