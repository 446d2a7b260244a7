-- The boss of the Sunken Crypt. His plain spells are rows of creature_spell; this is what rows cannot say.

local VAULT_DOOR = 8
local BONE_SERVANT = 21
local GRAVE_MIST = 42
local FURY = 22

local warden = {}

local function raise_servants(me)
  me:yell("Rise, and hold them!")
  me:cue("raise_arms")
  local x, y = me:position()
  for _, side in ipairs({ -3, 3 }) do
    local servant = map.summon(BONE_SERVANT, x, y + side, nil, 120)
    if servant and me:victim() then
      servant:attack(me:victim())
    end
  end
end

local function open_the_vault()
  local door = map.object(VAULT_DOOR)
  if door then
    door:open()
  end
end

function warden.on_engage(me)
  me:yell("Who wakes the Warden?")
  me:set_field("stage", me:field("stage") or 1)
  me:every(8, function()
    local enemies = me:threat_list()
    if #enemies > 0 then
      me:cast_now(GRAVE_MIST, enemies[math.random(#enemies)]:position())
    end
  end)
  me:after(120, function()
    me:add_aura(FURY)
  end)
  -- Those who are late are shut out. A door does not close on anyone, so it tries until it can.
  me:every(5, function()
    map.object(VAULT_DOOR):close()
  end)
end

function warden.on_damage(me)
  if me:field("stage") == 1 and me:health_percent() < 50 then
    me:set_field("stage", 2)
    raise_servants(me)
  end
end

function warden.on_evade(me)
  me:set_field("stage", nil)
  open_the_vault()
end

function warden.on_death(me)
  me:yell("At last... rest.")
  open_the_vault()
  map.set("warden_slain", true)
  for _, player in ipairs(map.players()) do
    player:set("wardens_slain", (player:get("wardens_slain") or 0) + 1)
  end
end

return warden
