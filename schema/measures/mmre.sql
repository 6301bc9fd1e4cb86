-- Mean error relative to the actual effort.
--
-- label: MMRE
-- vector: mre
-- digits: 3
-- used_in: contests
mean_error(mre)
