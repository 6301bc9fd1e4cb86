-- Mean balanced relative error; infinite if an estimate is not positive.
--
-- label: MBRE
-- vector: bre
-- digits: 3
-- used_in: contests, borda
mean_error(bre)
