-- Median inverted balanced relative error.
--
-- label: MdIBRE
-- vector: ibre
-- digits: 3
-- used_in: borda
median(ibre)
