-- Mean inverted balanced relative error.
--
-- label: MIBRE
-- vector: ibre
-- digits: 3
-- used_in: contests, borda
mean_error(ibre)
