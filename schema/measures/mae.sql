-- Mean absolute error, in the unit of effort.
--
-- label: MAE
-- vector: ae
-- used_in: contests, borda
mean_error(ae)
