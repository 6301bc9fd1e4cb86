-- Median error relative to the actual effort.
--
-- label: MdMRE
-- vector: mre
-- digits: 3
-- used_in: contests
median(mre)
