-- Mean error relative to the estimate; infinite if an estimate is not positive.
--
-- label: MMER
-- vector: mer
-- digits: 3
-- used_in: contests
mean_error(mer)
