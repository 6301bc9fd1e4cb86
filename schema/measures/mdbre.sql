-- Median balanced relative error.
--
-- label: MdBRE
-- vector: bre
-- digits: 3
-- used_in: borda
median(bre)
