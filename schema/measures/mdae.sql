-- Median absolute error, in the unit of effort.
--
-- label: MdAE
-- vector: ae
-- used_in: borda
median(ae)
