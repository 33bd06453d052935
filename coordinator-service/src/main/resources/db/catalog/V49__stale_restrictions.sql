-- Has a row while howdah.restriction is as an earlier release worked it out.
CREATE TABLE howdah.stale_restrictions AS SELECT true AS stale WHERE EXISTS (SELECT FROM howdah.placement);
