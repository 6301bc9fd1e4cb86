-- Share of projects estimated within 25% of their actual effort.
--
-- label: Pred(25)
-- better: higher
-- vector: mre
-- digits: 3
-- used_in: contests, borda
count(*) filter (
    -- Rounded, because 0.4 against 0.5 is not exactly a quarter in floating point.
    where round(mre, 10) < 0.25 or (round(mre, 10) = 0.25 and not strict_pred)
) / count(*)
