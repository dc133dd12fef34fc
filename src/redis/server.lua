-- Put before each script that asks about the server.

-- Each of our hashes carries the version of its layout.
local VERSION_FIELD, VERSION = 'v', '1'
-- Stored in place of a replication id where the server shows none.
local NO_REPLID = 'none'

local info_sections = {}

-- One field of INFO, or nil where the server hides it.
local function info(section, field)
  local text = info_sections[section] or redis.pcall('INFO', section)
  info_sections[section] = text
  if type(text) == 'string' then
    return string.match(text, '\n' .. field .. ':([%w_=-]+)')
  end
  -- A missing permission must not pass for a missing field, which would switch off the guard.
  local refusal = text and text.err or ''
  if string.find(refusal, "can't run") or string.find(refusal, 'permission') then
    error('NOPERM this user may not run INFO')
  end
end

local function replid()
  return info('replication', 'master_replid') or NO_REPLID
end

local function now_ms()
  local time = redis.call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

-- Lua would print a large number with an exponent.
local function int(number)
  return string.format('%.0f', number)
end

-- When a period's keys expire, or nil for never. Under a volatile policy, an expiry is what
-- makes a key evictable.
local function expiry(period_end)
  if period_end and not string.find(info('memory', 'maxmemory_policy') or '', '^volatile') then
    return int(period_end + 48 * 3600)
  end
end

local function require_master()
  if info('replication', 'role') == 'slave' then
    error('READONLY this server is a replica')
  end
end

-- Refuses a hash that a later release wrote.
local function require_version(key)
  if (redis.call('HGET', key, VERSION_FIELD) or VERSION) ~= VERSION then
    error('NEWER state')
  end
end
