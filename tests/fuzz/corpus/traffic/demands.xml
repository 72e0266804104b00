<?xml version="1.0" encoding="ISO-8859-1"?>
<network xmlns="http://sndlib.zib.de/network" version="1.0">
 <networkStructure>
  <links>
   <link id="L1"><source>node01</source><target>node02</target></link>
  </links>
 </networkStructure>
 <demands>
  <demand id="D1">
   <source>node01</source>
   <target>node05</target>
   <demandValue> 30.0 </demandValue>
  </demand>
  <demand id="D2">
   <source>node02</source>
   <target>node01</target>
   <routingUnit>10</routingUnit>
   <demandValue> 1.5 </demandValue>
  </demand>
 </demands>
</network>
